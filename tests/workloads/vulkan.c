/*
 * A stand-in for a trace replayer: "vulkan TRACE" reads a number from the text
 * file TRACE and presents that many frames, without a display.  Each frame is
 * one render pass that clears the image.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define CHECK(call) check(call, #call)

enum {
	MAX_FRAMES = 1000000,
	MAX_IMAGES = 8,
	QUEUE_FAMILY = 0
};

static const VkFormat format = VK_FORMAT_B8G8R8A8_UNORM;
static const VkExtent2D extent = { 256, 256 };

struct renderer {
	VkInstance instance;
	VkSurfaceKHR surface;
	VkPhysicalDevice gpu;
	VkDevice device;
	VkQueue queue;
	VkRenderPass pass;
	VkSwapchainKHR swapchain;
	uint32_t image_count;
	VkImage images[MAX_IMAGES];
	VkImageView views[MAX_IMAGES];
	VkFramebuffer framebuffers[MAX_IMAGES];
	VkCommandPool pool;
	VkCommandBuffer commands;
	VkFence acquired;
};

static void check(VkResult result, const char *call)
{
	if (result < 0) {
		fprintf(stderr, "vulkan: %s: error %d\n", call, result);
		exit(1);
	}
}

static long read_frame_count(const char *path)
{
	FILE *trace = fopen(path, "r");
	char line[16], *end = line;
	long frames = 0;

	if (!trace) {
		perror(path);
		exit(1);
	}
	if (fgets(line, sizeof line, trace))
		frames = strtol(line, &end, 10);
	if (end == line || frames < 0 || frames > MAX_FRAMES) {
		fprintf(stderr, "%s: expected a frame count from 0 to %d\n",
			path, MAX_FRAMES);
		exit(1);
	}
	fclose(trace);
	return frames;
}

static void create_surface(struct renderer *r)
{
	const char *extensions[] = {
		VK_KHR_SURFACE_EXTENSION_NAME,
		VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME,
	};
	VkInstanceCreateInfo instance = {
		.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
		.enabledExtensionCount = sizeof extensions / sizeof *extensions,
		.ppEnabledExtensionNames = extensions,
	};
	VkHeadlessSurfaceCreateInfoEXT surface = {
		.sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT,
	};

	CHECK(vkCreateInstance(&instance, NULL, &r->instance));
	CHECK(vkCreateHeadlessSurfaceEXT(r->instance, &surface, NULL,
					 &r->surface));
}

static void create_device(struct renderer *r)
{
	const char *extension = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
	float priority = 1;
	VkDeviceQueueCreateInfo queue = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
		.queueFamilyIndex = QUEUE_FAMILY,
		.queueCount = 1,
		.pQueuePriorities = &priority,
	};
	VkDeviceCreateInfo device = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
		.queueCreateInfoCount = 1,
		.pQueueCreateInfos = &queue,
		.enabledExtensionCount = 1,
		.ppEnabledExtensionNames = &extension,
	};
	uint32_t gpu_count = 1;

	CHECK(vkEnumeratePhysicalDevices(r->instance, &gpu_count, &r->gpu));
	if (gpu_count == 0) {
		fputs("vulkan: no GPU\n", stderr);
		exit(1);
	}
	CHECK(vkCreateDevice(r->gpu, &device, NULL, &r->device));
	vkGetDeviceQueue(r->device, QUEUE_FAMILY, 0, &r->queue);
}

static void create_render_pass(struct renderer *r)
{
	VkAttachmentDescription attachment = {
		.format = format,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
		.storeOp = VK_ATTACHMENT_STORE_OP_STORE,
		.finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
	};
	VkAttachmentReference colour = {
		.layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
	};
	VkSubpassDescription subpass = {
		.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
		.colorAttachmentCount = 1,
		.pColorAttachments = &colour,
	};
	VkRenderPassCreateInfo pass = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
		.attachmentCount = 1,
		.pAttachments = &attachment,
		.subpassCount = 1,
		.pSubpasses = &subpass,
	};

	CHECK(vkCreateRenderPass(r->device, &pass, NULL, &r->pass));
}

static void create_swapchain(struct renderer *r)
{
	VkSurfaceCapabilitiesKHR limits;
	VkSwapchainCreateInfoKHR swapchain = {
		.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
		.surface = r->surface,
		.imageFormat = format,
		.imageExtent = extent,
		.imageArrayLayers = 1,
		.imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
		.preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
		.compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
		.presentMode = VK_PRESENT_MODE_FIFO_KHR,
	};

	CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(r->gpu, r->surface,
							&limits));
	swapchain.minImageCount = limits.minImageCount;
	CHECK(vkCreateSwapchainKHR(r->device, &swapchain, NULL, &r->swapchain));
	r->image_count = MAX_IMAGES;
	if (vkGetSwapchainImagesKHR(r->device, r->swapchain, &r->image_count,
				    r->images) != VK_SUCCESS) {
		fputs("vulkan: cannot list the swapchain's images\n", stderr);
		exit(1);
	}
}

static void create_framebuffer(struct renderer *r, uint32_t image)
{
	VkImageViewCreateInfo view = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
		.image = r->images[image],
		.viewType = VK_IMAGE_VIEW_TYPE_2D,
		.format = format,
		.subresourceRange.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
		.subresourceRange.levelCount = 1,
		.subresourceRange.layerCount = 1,
	};
	VkFramebufferCreateInfo framebuffer = {
		.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
		.renderPass = r->pass,
		.attachmentCount = 1,
		.pAttachments = &r->views[image],
		.width = extent.width,
		.height = extent.height,
		.layers = 1,
	};

	CHECK(vkCreateImageView(r->device, &view, NULL, &r->views[image]));
	CHECK(vkCreateFramebuffer(r->device, &framebuffer, NULL,
				  &r->framebuffers[image]));
}

static void create_commands(struct renderer *r)
{
	VkCommandPoolCreateInfo pool = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
		.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
		.queueFamilyIndex = QUEUE_FAMILY,
	};
	VkCommandBufferAllocateInfo buffer = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandBufferCount = 1,
	};

	CHECK(vkCreateCommandPool(r->device, &pool, NULL, &r->pool));
	buffer.commandPool = r->pool;
	CHECK(vkAllocateCommandBuffers(r->device, &buffer, &r->commands));
}

static void create_renderer(struct renderer *r)
{
	VkFenceCreateInfo fence = {
		.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
	};

	create_surface(r);
	create_device(r);
	create_render_pass(r);
	create_swapchain(r);
	for (uint32_t i = 0; i < r->image_count; i++)
		create_framebuffer(r, i);
	create_commands(r);
	CHECK(vkCreateFence(r->device, &fence, NULL, &r->acquired));
}

/* Mesa writes its trace from a thread; destroying the device waits for it. */
static void destroy_renderer(struct renderer *r)
{
	CHECK(vkDeviceWaitIdle(r->device));
	vkDestroyFence(r->device, r->acquired, NULL);
	vkDestroyCommandPool(r->device, r->pool, NULL);
	for (uint32_t i = 0; i < r->image_count; i++) {
		vkDestroyFramebuffer(r->device, r->framebuffers[i], NULL);
		vkDestroyImageView(r->device, r->views[i], NULL);
	}
	vkDestroySwapchainKHR(r->device, r->swapchain, NULL);
	vkDestroyRenderPass(r->device, r->pass, NULL);
	vkDestroyDevice(r->device, NULL);
	vkDestroySurfaceKHR(r->instance, r->surface, NULL);
	vkDestroyInstance(r->instance, NULL);
}

static uint32_t acquire_image(struct renderer *r)
{
	uint32_t image;

	CHECK(vkAcquireNextImageKHR(r->device, r->swapchain, UINT64_MAX,
				    VK_NULL_HANDLE, r->acquired, &image));
	CHECK(vkWaitForFences(r->device, 1, &r->acquired, VK_TRUE, UINT64_MAX));
	CHECK(vkResetFences(r->device, 1, &r->acquired));
	return image;
}

static void draw_image(struct renderer *r, uint32_t image)
{
	VkClearValue blue = { .color.float32 = { 0, 0, 1, 1 } };
	VkCommandBufferBeginInfo begin = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
		.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
	};
	VkRenderPassBeginInfo pass = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
		.renderPass = r->pass,
		.framebuffer = r->framebuffers[image],
		.renderArea.extent = extent,
		.clearValueCount = 1,
		.pClearValues = &blue,
	};
	VkSubmitInfo submit = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.commandBufferCount = 1,
		.pCommandBuffers = &r->commands,
	};

	CHECK(vkBeginCommandBuffer(r->commands, &begin));
	vkCmdBeginRenderPass(r->commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
	vkCmdEndRenderPass(r->commands);
	CHECK(vkEndCommandBuffer(r->commands));
	CHECK(vkQueueSubmit(r->queue, 1, &submit, VK_NULL_HANDLE));
	CHECK(vkQueueWaitIdle(r->queue));
}

static void present_frame(struct renderer *r)
{
	uint32_t image = acquire_image(r);
	VkPresentInfoKHR present = {
		.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
		.swapchainCount = 1,
		.pSwapchains = &r->swapchain,
		.pImageIndices = &image,
	};

	draw_image(r, image);
	CHECK(vkQueuePresentKHR(r->queue, &present));
}

int main(int argc, char **argv)
{
	struct renderer r;
	long frames;

	if (argc != 2) {
		fputs("usage: vulkan TRACE\n", stderr);
		return 2;
	}
	frames = read_frame_count(argv[1]);
	create_renderer(&r);
	while (frames-- > 0)
		present_frame(&r);
	destroy_renderer(&r);
	return 0;
}
